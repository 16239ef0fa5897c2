# SPDX-License-Identifier: MIT
# The stand-in for a GPU's waves. A program that includes "wave/wave.h" depends on these.

WAVE := $(call objects,selftests/wave/lanes.c selftests/wave/writer.c)
