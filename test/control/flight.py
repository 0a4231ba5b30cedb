"""The pipeline and the follower in a closed loop, connected as the two nodes are."""

from cf_tracker.control.follower import Follower
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.steering import Command
from cf_tracker.pipeline import Detection
from test.control.world import FOCAL, PersonWorld, World
from test.pipeline.footage import camera_info, pipeline_with, stamp

RATE = 20


class Flight:
    def __init__(self, pitch, altitude, target, size=1.0, **settings):
        world = World(pitch, altitude, target)
        self._prepare(world, {"initial_box": list(world.box()), "target_width": size}, **settings)
        self.set_off()

    def _prepare(self, world, values, **settings):
        self.world, self.index, self.ranges = world, 0, []
        self.pipeline = pipeline_with(**values)
        self.pipeline.add_camera_info(camera_info(focal=FOCAL))
        self.follower = Follower(FollowSettings(camera_pitch=world.degrees, **settings))
        self.pipeline.navigation.told_mount = self.follower.settings.mount

    @property
    def now(self):
        return self.index / RATE

    def set_off(self):
        assert self.fly(0.2) == [None] * 4
        self.follower.enable(self.now)

    def fly(self, seconds, walk=(0.0, 0.0), picture=None):
        """`picture` stands in for the camera, and may give None for no image."""
        commands = []
        for _ in range(round(seconds * RATE)):
            self.index += 1
            at, image = stamp(self.index, RATE), (picture or self.world.picture)()
            if image is not None:
                self.see(image, at)
                for deliver in self.messages(at):
                    deliver(self.now)
            commands.append(self.follower.command(self.now, at))
            self.world.move(commands[-1] or Command(), 1 / RATE)
            self.world.target[:2] += [speed / RATE for speed in walk]
        return commands

    def see(self, image, at):
        self.pipeline.add_frame(image, at, self.now)

    def messages(self, at):
        """The tracker's outputs, as calls that hand them to the follower at a given time."""
        follower, selected = self.follower, self.pipeline.selected_id
        seen = [each for each in self.pipeline.tracks if each.id == selected and each.visible]
        repeated = any(each.reason for each in seen)
        messages = [lambda now: follower.add_status(selected, bool(seen), at, now, repeated)]
        if ray := self.pipeline.bearing():
            messages.append(lambda now: follower.add_bearing(ray, at, now))
        if position := self.pipeline.take_position():
            self.ranges.append(position.point[2])
            messages.append(lambda now: follower.add_position(position.point, position.stamp, now))
        return messages


class PersonFlight(Flight):
    """As `follow_person.yaml` has it. Nobody is chosen yet."""

    def __init__(self, pitch, altitude, target, **settings):
        self.detecting = True
        values = {"auto_start": "never", "target_height": 1.7}
        self._prepare(PersonWorld(pitch, altitude, target), values, **settings)

    def see(self, image, at):
        super().see(image, at)
        if self.detecting:
            self.pipeline.add_detections([Detection(self.world.seen_box(), "person", 0.9)], at)

    def choose(self):
        self.fly(0.1)
        self.pipeline.start_on_detection()
        self.set_off()
