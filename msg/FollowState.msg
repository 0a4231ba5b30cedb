# What follow_node is doing, and why.

uint8 DISABLED=0    # It sends no commands.
uint8 FOLLOWING=1   # The target is seen, and has a range.
uint8 PREDICTING=2  # The target is unseen, and its prediction is followed.
uint8 LOOKING=3     # It comes to rest, and turns toward the target or where that should be.
uint8 HOLDING=4     # It sends zeros until the cause is gone.
uint8 HALTED=5      # It sends zeros until it is enabled again.

std_msgs/Header header
uint8 state
# For people to read.
string reason
# The track that it is enabled for; empty while it is disabled.
string target_id
