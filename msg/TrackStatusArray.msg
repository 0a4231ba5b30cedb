# The header of the newest processed image; blank before the first.
std_msgs/Header header
# The track to follow; empty when there is none.
string selected_id
# Running tracks, then those that ended recently.
TrackStatus[] tracks
