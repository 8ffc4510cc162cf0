"""The readers, the judges that the local one can use, and all that interprets English."""
