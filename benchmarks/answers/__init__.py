"""Whether a recalled block lets a model answer, beside a plain memory's block of the same size."""
