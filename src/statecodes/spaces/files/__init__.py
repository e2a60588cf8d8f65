from statecodes.spaces.files.companions import files_read

__all__ = ["files_read"]
