"""Where frames and boxes come from and go to: videos, image folders, box files, a scene."""
