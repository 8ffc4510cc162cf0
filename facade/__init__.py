"""Keeps an AI agent's memory honest."""
