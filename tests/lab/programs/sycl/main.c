void list_devices(void);

int main(void) { list_devices(); }
