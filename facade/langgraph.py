"""A LangGraph store whose reads leave out, or mark, what is no longer true."""

try:
    from stilltrue.adapters.hosts.langgraph import CheckedStore, marks
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"stilltrue.langgraph needs {error.name}, which is in the langgraph extra. "
        'In a clone of stilltrue, run: pip install ".[langgraph]"',
        name=error.name,
    ) from error

__all__ = ["CheckedStore", "marks"]
