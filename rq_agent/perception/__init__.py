"""From a screen to a scene: game descriptions, detectors and the tracker."""
