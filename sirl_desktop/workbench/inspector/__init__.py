"""The Inspector page, which shows what an encoder has learned."""
