"""The tabs of a lesson: Learn, Build and Practise. Start at `layout.py`."""
