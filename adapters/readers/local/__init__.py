"""The default reader, which is made from a judge and a sorter. `reader.py` lists its steps."""
