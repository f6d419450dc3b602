from ._naming import LLMError, create_client, request_name

__all__ = ["LLMError", "create_client", "request_name"]
