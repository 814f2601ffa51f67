"""What runs the jobs and chores of `provenance.jobs`: threads inside `serve`, or Celery."""
