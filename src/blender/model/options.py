"""The import dialog's options for plain models."""


class ModelOptions:
    def model_arguments(self) -> list[str]:
        return []
