struct Animal {
  virtual ~Animal() = default;
  virtual int legs() const = 0;
  int shoes(int spare) const { return legs() + spare; }
};
