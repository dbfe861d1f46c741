"""`mind2matter library`: add, list, try and remove the objects of the exemplar prior."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from mind2matter.errors import InputError, UnavailableError
from mind2matter.settings import Settings

if TYPE_CHECKING:
    from mind2matter_splatter.library import Exemplar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    add = actions.add_parser("add", help="add a pack, or your own meshes and cut-out images")
    add.set_defaults(action=_add)
    add.add_argument(
        "places",
        nargs="+",
        metavar="PACK|DIR",
        help="furniture, fluent-emoji, wordnet, all (every pack that this machine can fetch), "
        "or a folder or file; each file is named for its object, as in office_chair.glb",
    )
    add.add_argument("--author", default="not stated", help="the credit that results will carry")
    add.add_argument("--licence", "--license", default="not stated")
    add.add_argument("--z-up", action="store_true", help="the meshes have Z up, as STL often does")
    add.add_argument(
        "--shape",
        default="round",
        choices=["round", "flat", "head", "block", "slab"],
        help="how images gain depth (default: round); head leaves the back plain",
    )

    listing = actions.add_parser("list", help="list the objects with their credits")
    listing.set_defaults(action=_list)
    listing.add_argument("pack", nargs="?", help="only this pack; yours is called own")

    find = actions.add_parser("find", help="say which object each prompt would retrieve")
    find.set_defaults(action=_find)
    find.add_argument("prompts", nargs="+", metavar="PROMPT")

    for action in (listing, find):
        action.add_argument("--sheet", type=Path, metavar="PNG", help="also draw a contact sheet")

    remove = actions.add_parser("remove", help="remove your own objects of one name")
    remove.set_defaults(action=_remove)
    remove.add_argument("name")


def run(args: argparse.Namespace) -> None:
    if getattr(args, "sheet", None) and args.sheet.suffix.lower() not in (".png", ".jpg"):
        raise InputError("bad_sheet", f"--sheet is {args.sheet}; it must end in .png or .jpg.")
    args.action(args, Settings())


def _add(args: argparse.Namespace, settings: Settings) -> None:
    from mind2matter_splatter.library.packs import PACKS

    for place in args.places:
        if place == "all":
            for name in PACKS:
                try:
                    _add_pack(name, settings)
                except UnavailableError as error:
                    print(f"Left out: {error}", file=sys.stderr)
        elif place in PACKS:
            _add_pack(place, settings)
        elif Path(place).exists():
            _add_own(Path(place), args, settings)
        else:
            packs = ", ".join([*PACKS, "all"])
            raise InputError("no_such_pack", f"{place!r} is not a folder, nor a pack ({packs}).")


def _add_pack(name: str, settings: Settings) -> None:
    from mind2matter_splatter.library.packs import PACKS, install_pack, installed_packs

    if name in installed_packs(settings.library_dir):
        print(f"The {name} pack is already in the library.")
    else:
        print(f"Fetching the {name} pack: {PACKS[name].holds} ...", flush=True)
        print(f"Added {name}, with {install_pack(settings.library_dir, name)}.")


def _add_own(place: Path, args: argparse.Namespace, settings: Settings) -> None:
    from mind2matter_splatter.library import own

    intake = own.Intake(args.author, args.licence, args.shape, args.z_up)
    paths, added = own.find_files(place), 0
    for path in paths:
        try:
            print(f"Added {own.add_file(settings.library_dir, path, intake).name!r} from {path}")
            added += 1
        except InputError as error:
            print(f"Left out: {error}", file=sys.stderr)
    if not added:
        formats = ", ".join(own.MESH_SUFFIXES + own.IMAGE_SUFFIXES)
        raise InputError("nothing_added", f"{place} has no usable mesh or image ({formats}).")
    print(f"Added {added} of {len(paths)} to {settings.library_dir}.")


def _list(args: argparse.Namespace, settings: Settings) -> None:
    from mind2matter_splatter.library import Exemplar, Library
    from mind2matter_splatter.library.packs import PACKS, installed_packs

    assets = Library(settings).assets()
    counts = Counter(asset.source.pack for asset in assets)
    summary = ", ".join(f"{count} in {pack}" for pack, count in counts.items())
    if args.pack and args.pack not in counts:
        raise InputError("no_such_pack", f"There are no objects in {args.pack!r}, but {summary}.")
    chosen = [Exemplar(asset) for asset in assets if args.pack in (None, asset.source.pack)]
    for exemplar in chosen:
        print(_credit(exemplar))
    absent = [name for name in PACKS if name not in installed_packs(settings.library_dir)]
    print(f"Objects: {summary}. Packs not added: {', '.join(absent) or 'none'}.")
    _draw([(exemplar.source.author, exemplar) for exemplar in chosen], args.sheet)


def _find(args: argparse.Namespace, settings: Settings) -> None:
    from mind2matter_splatter.library import Library

    library = Library(settings)
    entries: list[tuple[str, Exemplar | None]] = []
    failures = []
    for prompt in args.prompts:
        try:
            exemplar = library.find(prompt)[0]
        except InputError as error:
            exemplar = None
            failures.append(error)
        print(f"{prompt:24} {_credit(exemplar) if exemplar else 'no exemplar'}")
        entries.append((prompt, exemplar))
    _draw(entries, args.sheet)
    if failures:
        raise failures[0]


def _remove(args: argparse.Namespace, settings: Settings) -> None:
    from mind2matter_splatter.library.own import remove_object

    print(f"Removed {remove_object(settings.library_dir, args.name)} named {args.name!r}.")


def _credit(exemplar: "Exemplar") -> str:
    source = exemplar.source
    return f"{source.name:32} {source.pack:13} {source.licence:13} {source.author}"


def _draw(entries: "list[tuple[str, Exemplar | None]]", sheet: Path | None) -> None:
    from mind2matter_splatter.library.contact_sheet import contact_sheet

    if sheet:
        sheet.parent.mkdir(parents=True, exist_ok=True)
        contact_sheet(entries).save(sheet)
        print(f"Wrote {sheet}.")
