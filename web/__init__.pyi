from ._review_server import serve_review

__all__ = ["serve_review"]
