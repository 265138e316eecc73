"""What any program needs: errors, users' files, and child processes. It knows no game."""
