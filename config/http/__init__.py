"""What stands around every web request: the server, logs, probes and shared refusals."""
