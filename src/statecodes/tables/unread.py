"""Formats that are not read, known by their first bytes so that a refusal can name them."""

import re
from pathlib import Path

from statecodes.errors import InputError

_AS_CSV = "Save its table as CSV or Parquet."
_UNPACK = "Unpack it first."
_FORMATS = {
    rb"\x80[\x02-\x05]": ("a Python pickle", f"Opening one can run its code. {_AS_CSV}"),
    rb"PK\x03\x04.{26}[^\0]{0,200}/data\.pkl": ("a PyTorch file", "Save its arrays as .npz."),
    rb"PK\x03\x04.*word/document\.xml": ("a Word document", _AS_CSV),
    rb"ARROW1|FEA1|\xff{4}..\0\0\x10\0\0\0": ("an Arrow or Feather file", _AS_CSV),
    rb"SQLite format 3\0": ("an SQLite database", _AS_CSV),
    rb".{8}DUCK.\0": ("a DuckDB database", _AS_CSV),
    rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]": ("R's RDS or RData", _AS_CSV),
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": ("a Stata file", _AS_CSV),
    rb"\$FL[23]@": ("an SPSS file", _AS_CSV),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", _AS_CSV),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _AS_CSV),
    rb"TDSm.\0": ("LabVIEW's TDMS", _AS_CSV),
    rb"MDF {5}\d": ("a measurement in MDF", _AS_CSV),
    rb"#ROSBAG V|\x89MCAP": ("a ROS bag or MCAP recording", _AS_CSV),
    rb"Obj\x01": ("an Avro file", _AS_CSV),
    rb"%PDF-\d": ("a PDF document", _AS_CSV),
    rb"\x28\xb5\x2f\xfd": ("compressed with Zstandard", _UNPACK),
    rb"\x04\x22\x4d\x18": ("compressed with LZ4", _UNPACK),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb".{256}\0ustar": ("a tar archive", _UNPACK),
}


def refuse_unread(content: bytes, path: str | Path) -> None:
    for mark, (format, advice) in _FORMATS.items():
        if re.match(mark, content[:10_000], re.DOTALL):
            raise InputError(f"{path}: is {format}, which is not read. {advice}")
