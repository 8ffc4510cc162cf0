"""What libraries find in a text: credentials, dates, and the old parts of an email."""
