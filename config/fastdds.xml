<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's shared memory holds 512 kB by default, less than one image, so frames are lost or
  resent. Give this file to the camera's process, and to the tracker's for its debug image:

    export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/fastdds.xml   # Humble, Jazzy
    export FASTDDS_DEFAULT_PROFILES_FILE=/path/to/fastdds.xml    # Kilted and later

  segment_size, taken from /dev/shm, should hold two images: raise it for more than 1080p.
  With Humble's ROS_LOCALHOST_ONLY, delete udp from userTransports: it would open the network.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shm</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shm</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
