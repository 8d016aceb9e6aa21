"""`rqbench detector`, a group of commands."""

from cyclopts import App

from rq_benchmark.cli.detector.faster_rcnn import import_stock, speed, train
from rq_benchmark.cli.detector.injection import errors
from rq_benchmark.cli.detector.labels import dataset, fit, score

detector = App(name="detector", help="Make labelled frames, learn a detector from them, score it.")
for command in (dataset, fit, score, train, speed, errors):
    detector.command(command)
detector.command(import_stock, name="import")
