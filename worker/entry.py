from pressline_worker.handlers import Default

__all__ = ["Default"]
