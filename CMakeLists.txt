cmake_minimum_required(VERSION 3.16)
project(cf_tracker_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)
find_package(vision_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/TrackStatus.msg
  msg/TrackStatusArray.msg
  srv/StartTracking.srv
  srv/StopTracking.srv
  DEPENDENCIES builtin_interfaces std_msgs vision_msgs
)

# The library, and every console script that setup.cfg names.
ament_python_install_package(cf_tracker
  SETUP_CFG ${PROJECT_SOURCE_DIR}/setup.cfg
  SCRIPTS_DESTINATION lib/${PROJECT_NAME}
)
# rosidl owns the Python package of this name and its __init__.py; the node's modules join it.
file(GLOB modules CONFIGURE_DEPENDS cf_tracker_ros/[a-z]*.py)
install(FILES ${modules} DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
