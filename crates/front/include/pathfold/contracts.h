/* What contracts and assumptions are compiled to. A range is a pointer, its first index, the index after its last,
   and the size of an element. */
void __pathfold_requires(int);
void __pathfold_ensures(int);
void __pathfold_assumes(int);
int __pathfold_is_entry(void);
/* A pointer, two such indices, and whether it may be written. With one argument, the extent is left open.
   A pointer, a number of hops and three numbers for each lead to pointers that have no more than was promised. */
void __pathfold_extent();
void __pathfold_string();
_Bool __pathfold_valid();
_Bool __pathfold_apart();
