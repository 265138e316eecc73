"""Small fully connected nets, which evolution trains."""
