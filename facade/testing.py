"""Test a policy or an agent of your own with no model."""
