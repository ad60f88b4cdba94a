"""coco_areas.py FILE...: loads COCO files in pycocotools, and prints each mask's declared and computed area."""
import contextlib
import sys

from pycocotools.coco import COCO

for file in sys.argv[1:]:
    with contextlib.redirect_stdout(None):
        coco = COCO(file)
    for annotation in coco.anns.values():
        if annotation["segmentation"]:
            print(annotation["area"], coco.annToMask(annotation).sum())
