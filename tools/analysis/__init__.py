"""What the command line and the browser board share: analysis, display and the choice of sides."""
