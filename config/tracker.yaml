# The node's defaults. Copy this file, change what you need and pass it as params_file.
# docs/node.md gives every parameter's range, and each tracker's own settings.
/**:
  ros__parameters:
    tracker: strcf
    # "paper" is the algorithm as published.
    preset: default
    # Seconds without seeing the target before its track ends; .inf searches for ever.
    give_up_after: 10.0

    # once: a detection starts the first target only. never: only the start service does.
    # always: whenever there is no target, so a vehicle would go after the next one it sees.
    auto_start: once
    detection_min_score: 0.5
    # Names or numbers, as your detector sends them. [""] accepts every class.
    detection_classes: [""]

    # Raise both for a slow detector: its results must arrive while their frame is still kept.
    history_seconds: 2.0
    history_megabytes: 128
    stamp_tolerance: 0.04

    # best_effort avoids retransmissions when images come over a lossy radio link.
    image_reliability: auto
