"""Plans the host layer: kernel, firmware, driver, module options, device access and container engines."""
