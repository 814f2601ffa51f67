"""What runs the jobs and chores of `provenance.runtime.jobs`: threads inside `serve`, or Celery."""
