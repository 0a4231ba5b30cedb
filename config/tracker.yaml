# The node's defaults. Copy this file, change what you need and pass it as params_file.
# docs/node.md gives every parameter's range, and each tracker's own settings.
/**:
  ros__parameters:
    tracker: strcf
    # "paper" is the algorithm as published.
    preset: default
    # Seconds without seeing the target before its track ends; .inf searches for ever.
    give_up_after: 10.0

    # once: a detection starts the first target only. never: only requests do.
    # always: whenever there is room; only the first of those becomes the selected target.
    auto_start: once
    max_targets: 1
    detection_min_score: 0.5
    # Names or numbers, as your detector sends them. [""] accepts every class.
    detection_classes: [""]

    # Raise both for a slow detector: its results must arrive while their frame is still kept.
    history_seconds: 2.0
    history_megabytes: 66
    stamp_tolerance: 0.04

    # Metres, for ~/pose without a depth image; 0 is unknown.
    target_width: 0.0
    target_height: 0.0

    # compressed reads <image>/compressed.
    image_transport: raw
    # Seconds without an image before tracks are reported lost.
    camera_timeout: 1.0
    # best_effort avoids retransmissions when images come over a lossy radio link.
    image_reliability: auto
