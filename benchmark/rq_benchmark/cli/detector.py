"""`rqbench detector`: its commands register themselves here."""

from cyclopts import App

detector = App(name="detector", help="Make labelled frames, learn a detector from them, score it.")
