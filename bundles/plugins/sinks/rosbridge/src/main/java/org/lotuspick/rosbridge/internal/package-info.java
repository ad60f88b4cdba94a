/// ROS 2 without ROS libraries: version 2 of the rosbridge protocol, as JSON over a WebSocket. One
/// part publishes targets and the other subscribes to the arm's pose.
package org.lotuspick.rosbridge.internal;
