"""What `pip install .` installs: the library and its command, without ROS."""

import xml.etree.ElementTree as ET

from setuptools import find_packages, setup

package = ET.parse("package.xml")

setup(
    name="cf_tracker",
    version=package.findtext("version"),
    description=package.findtext("description"),
    license=package.findtext("license"),
    maintainer=package.findtext("maintainer"),
    maintainer_email=package.find("maintainer").get("email"),
    python_requires=">=3.10",
    packages=find_packages(include=["cf_tracker", "cf_tracker.*"]),
    install_requires=[
        "av>=15",
        "lz4",
        "mcap",
        "numba",
        "numpy",
        "opencv-python-headless",
        "PyYAML",
        "rosbags>=0.11",
        "scipy",
        "tqdm",
        "zstandard",
    ],
    extras_require={
        "hybrid": ["onnx", "onnxruntime"],
        "deep": ["huggingface_hub", "onnx", "onnxruntime", "safetensors"],
    },
    entry_points={"console_scripts": ["cf-tracker = cf_tracker.cli:main"]},
)
