"""`mind2matter worker`, whose drafts take an eighth of the steps and have a small turntable."""

from dataclasses import replace

from mind2matter_cli.main import main
from mind2matter_splatter.priors.exemplar import OBJECT_RECIPES
from mind2matter_splatter.scene_files import TURNTABLES

if __name__ == "__main__":
    OBJECT_RECIPES["draft"] = replace(
        OBJECT_RECIPES["draft"], steps=10, sizes=(128,), splats=2000, budget=2500, densify_every=5
    )
    TURNTABLES["draft"] = 128, 8
    main(["worker"])
