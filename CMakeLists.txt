cmake_minimum_required(VERSION 3.16)
project(cf_tracker_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)
find_package(vision_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/CameraView.msg
  msg/FollowState.msg
  msg/GimbalCommand.msg
  msg/TrackStatus.msg
  msg/TrackStatusArray.msg
  srv/StartTracking.srv
  srv/StopTracking.srv
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs vision_msgs
)

# The library, and every console script that setup.cfg names.
ament_python_install_package(cf_tracker
  SETUP_CFG ${PROJECT_SOURCE_DIR}/setup.cfg
  SCRIPTS_DESTINATION lib/${PROJECT_NAME}
)
# rosidl owns the Python package of this name and its __init__.py; the node's modules join it.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cf_tracker_ros/*.py)
list(REMOVE_ITEM modules cf_tracker_ros/__init__.py)
foreach(module IN LISTS modules)
  get_filename_component(folder ${module} DIRECTORY)
  install(FILES ${module} DESTINATION ${PYTHON_INSTALL_DIR}/${folder})
endforeach()
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
