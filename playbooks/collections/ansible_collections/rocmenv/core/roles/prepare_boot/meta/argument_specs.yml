---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Prepare the next boot
    description:
      - Prepare the next boot.
      - The next boot then sees a changed kernel, firmware or module option.
    options:
      rocmenv_run:
        description: The run that the journal files this step under.
        type: dict
        required: true
      rocmenv_step:
        description: The step of the plan.
        type: dict
        required: true
        options:
          rebuild_initramfs:
            description: Put changed firmware and module options into the initramfs.
            type: bool
          kernel:
            description: The release whose initramfs is rebuilt. By default the newest.
            type: str
          update_grub:
            description: Write the boot menu again.
            type: bool
          reboot_due:
            description: Whether the changes wait for a reboot.
            type: bool
