"""The stages as a language model does them. It reads and judges; code verifies what it returns."""
