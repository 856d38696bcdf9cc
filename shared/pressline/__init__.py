"""The core of Pressline: pure Python, the same on CPython and in the Worker."""
