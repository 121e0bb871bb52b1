"""What happens to an eye frame outside the detector library: rescues, offline detection and evaluation."""
