# SPDX-License-Identifier: GPL-2.0
obj-m := gpu_printf.o

gpu_printf-y := kmod/account.o kmod/device.o kmod/events.o kmod/owner.o kmod/pin.o kmod/queue.o \
		kmod/watch.o
gpu_printf-$(CONFIG_DEV_COREDUMP) += kmod/dump.o
gpu_printf-$(CONFIG_DMA_SHARED_BUFFER) += kmod/dmabuf.o

# The second is for <trace/define_trace.h>, which includes kmod/trace.h again.
ccflags-y := -I$(src)/include -I$(src)/kmod
