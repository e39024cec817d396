"""The command line: ``coursework set`` and ``coursework mark``."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from .roster import read_class
from .secret import read_secret
from .sets import SETS
from .tasks import mark_work, set_work


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        report = "\n".join(_run(options))
    except UnicodeEncodeError as error:
        sys.exit(f"coursework: this system cannot spell {error.object!a}. Set PYTHONUTF8=1.")
    except ValueError as error:
        sys.exit(f"coursework: {error}")
    except OSError as error:
        sys.exit(f"coursework: cannot use {error.filename} ({error.strerror}).")
    encoding = sys.stdout.encoding or "utf-8"  # On Windows it may lack some letters of a name.
    print(report.encode(encoding, "backslashreplace").decode(encoding))


def _run(options: Namespace) -> list[str]:
    layout = {
        "sep": "\t" if options.sep in ("tab", r"\t") else options.sep,
        "encoding": options.encoding,
        "skiprows": options.skiprows,
    }
    students = read_class(
        options.class_list,
        options.id_column,
        options.name_column or ["name"],
        **{name: value for name, value in layout.items() if value},
    )
    work = options.number, students, read_secret(options.secret_file, confirm=options.task == "set")
    if options.task == "set":
        return set_work(
            *work, options.out, overwrite=options.overwrite, book_address=options.book_address
        )
    return mark_work(*work, options.returned, options.out, overwrite=options.overwrite)


def _parser() -> ArgumentParser:
    shared = ArgumentParser(add_help=False)
    add = shared.add_argument
    add("number", type=int, choices=SETS, metavar="SET", help=f"from 1 to {len(SETS)}")
    add("class_list", type=Path, metavar="CLASS", help="a CSV or .xlsx file, a row per student")
    add("--out", type=Path, required=True, metavar="FOLDER", help="where to write")
    add("--secret-file", type=Path, metavar="FILE", help="without it, you are asked for the secret")
    add("--overwrite", action="store_true", help="replace files that exist")
    add = shared.add_argument_group("the class list").add_argument
    add("--id-column", default="id", metavar="HEADER", help="default: id")
    add("--name-column", action="append", metavar="HEADER", help="default: name; may be repeated")
    add("--sep", help='what separates the columns, such as ";" or tab')
    add("--encoding", help="such as cp1252, if it is not UTF-8")
    add("--skiprows", type=int, metavar="N", help="the number of lines above the header")

    parser = ArgumentParser(prog="coursework", description="Set and mark the problem sets.")
    tasks = parser.add_subparsers(dest="task", required=True)
    # Otherwise --secret would be taken as short for --secret-file.
    setting, marking = (
        tasks.add_parser(name, parents=[shared], help=purpose, allow_abbrev=False)
        for name, purpose in [
            ("set", "write each student a notebook"),
            ("mark", "write marks and feedback for the returned notebooks"),
        ]
    )
    setting.add_argument(
        "--book-address",
        default=os.environ.get("BOOK_ADDRESS", ""),
        metavar="URL",
        help="the published book, from which the notebooks can install lmbook",
    )
    marking.add_argument("returned", type=Path, metavar="RETURNED", help="a folder or zip file")
    return parser
