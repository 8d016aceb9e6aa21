"""What the other folders share: files, errors, users' code and compiling."""
