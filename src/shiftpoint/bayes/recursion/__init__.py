"""The run-length recursion of Adams and MacKay (2007), forwards and backwards."""
