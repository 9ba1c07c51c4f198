"""The Nucleo's own image on QEMU's STM32F405, which has the same USART2 but no RCC, I2S or DMA."""

from mcu_gen.devices.emulator import serving


def running(image, *options):
    """Boot a flash image. Gives the pyserial URL of the ST-Link's serial port."""
    machine = ["qemu-system-arm", "-M", "netduinoplus2", "-display", "none", "-monitor", "none"]
    link = "socket,id=link,host=127.0.0.1,port=0,server=on,wait=on,nodelay=on"
    usarts = ["-chardev", link, "-serial", "null", "-serial", "chardev:link"]
    return serving([*machine, *usarts, "-kernel", str(image), *options])
