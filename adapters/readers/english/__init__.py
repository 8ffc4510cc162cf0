"""What can be read from English with no model: sentences, clauses, stance, dates, quotations."""
