// status: fragment reason="inside"
int count() const { return 2; }
