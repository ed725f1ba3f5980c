void list_devices();

int main() { list_devices(); }
