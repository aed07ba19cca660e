// Mends OCL_ICD_FILENAMES, the list of drivers that Khronos's OpenCL loader reads.
#ifndef CLSEQ_CLI_DRIVER_LIST_H
#define CLSEQ_CLI_DRIVER_LIST_H

// That loader, as CUDA ships it, cuts the list at its colons in place. So the children of a process that has listed
// devices, as mpirun and `clseq compare` do, inherit only the first driver. This takes the others back from the parent.
// Call it before any thread starts.
void driver_list_mend(void);

#endif
