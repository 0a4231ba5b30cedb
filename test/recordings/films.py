"""Videos as cameras and editors leave them, whole or damaged."""

from fractions import Fraction

import av
import numpy as np

from test.pipeline.footage import SCENE, frame

FPS = 10


def film(path, frames=None, codec="libx264", slots=None, sound=0, pixels="yuv420p", **options):
    """`slots` are the frames' times in tenths of a second, and `sound` is in seconds."""
    frames = [frame(index) for index in range(30)] if frames is None else frames
    with av.open(str(path), "w", container_options=options) as container:
        video = container.add_stream(codec, FPS)
        context = video.codec_context
        context.height, context.width = frames[0].shape[:2]
        context.pix_fmt, context.bit_rate = pixels, 40 * SCENE.width * SCENE.height
        # x264's vector code gives other bytes from run to run, and zeros can be valid CABAC.
        exact = {"x264-params": "no-asm=1:cabac=0", "preset": "veryfast"}
        context.options = {"g": "10", "threads": "1", **(exact if codec == "libx264" else {})}
        audio = sound and container.add_stream("pcm_s16le", 8000, layout="mono")
        for slot, each in zip(slots or range(len(frames)), frames, strict=True):
            picture = av.VideoFrame.from_ndarray(each, "bgr24" if each.ndim == 3 else "gray16le")
            picture.pts, picture.time_base = slot, Fraction(1, FPS)
            container.mux(video.encode(picture))
        container.mux(video.encode(None))
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
            silence.sample_rate = 8000
            for second in range(sound):
                silence.pts = 8000 * second
                container.mux(audio.encode(silence))
    return path


def copied(source, path, skip=0.0, drop=0):
    """As `ffmpeg -ss SKIP -c copy` does it. `drop` packets are left out at the start."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in [each for each in old.demux(video=0) if each.size][drop:]:
            shift = round(skip / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, stream
            new.mux(packet)
    return path


def place_of(path, number):
    """Where in the file the data of frame `number` starts, and its length."""
    with av.open(str(path)) as container:
        packets = sorted((p.pts, p.pos, p.size) for p in container.demux(video=0) if p.size)
    return packets[number][1:]


def zeroed(path, start, length, fill=b"\0"):
    data = bytearray(path.read_bytes())
    data[start : start + length] = fill * len(data[start : start + length])
    path.write_bytes(data)
    return path
