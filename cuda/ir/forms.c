#include "cuda/ir/forms.h"

PtxType form_letter_type(const Instruction *instruction, char letter)
{
    switch (letter) {
    case 'S':
    case 's': return instruction->source_type;
    case 'R': return instruction->third_type;
    case 'W': return instruction->type + 1;
    case 'w':
    case 'i': return TYPE_B32;
    case 'p': return TYPE_PRED;
    case 'A': return TYPE_B64;
    default: return instruction->type;
    }
}

typedef enum { AS_RESULT = 1, MAY_BE_LARGER = 2, MAY_BE_DROPPED = 4 } OperandUse;

static bool immediate_fits(const Operand *operand, PtxType type)
{
    if (type == TYPE_F32 || type == TYPE_F64) return type_is_float(operand->type);
    if (type_is_float(operand->type)) return type == (operand->type == TYPE_F32 ? TYPE_B32 : TYPE_B64);
    return !type_is_float(type);
}

static bool scalar_fits(const Operand *operand, PtxType type, unsigned use)
{
    if (operand->negated && (type != TYPE_PRED || use & AS_RESULT)) return false;
    if (operand->kind == OPERAND_NONE) return use & MAY_BE_DROPPED;
    if (operand->kind == OPERAND_IMMEDIATE) return !(use & AS_RESULT) && immediate_fits(operand, type);
    if (operand->kind != OPERAND_REGISTER) return false;
    uint32_t bits = type_bits(operand->type);
    return bits == type_bits(type) || (use & MAY_BE_LARGER && bits > type_bits(type));
}

static bool address_fits(const Operand *operand, unsigned use)
{
    return scalar_fits(operand, TYPE_B32, use | MAY_BE_LARGER);
}

static bool items_fit(const Operand *operand, uint32_t count, PtxType type, unsigned use)
{
    if (operand->kind != OPERAND_VECTOR) return count == 1 && scalar_fits(operand, type, use);
    if (use & AS_RESULT) use |= MAY_BE_DROPPED;
    for (uint32_t i = 0; i < operand->index; i++)
        if (!scalar_fits(&operand->items[i], type, use)) return false;
    return operand->index == count;
}

static bool packing_fits(const Operand *operand, PtxType whole, unsigned use)
{
    uint32_t count = operand->kind == OPERAND_VECTOR ? operand->index : 0;
    if ((count != 1 && count != 2 && count != 4) || count > ptx_types[whole].size) return false;
    return items_fit(operand, count, whole - count / 2, use);
}

static bool operand_fits(const Instruction *instruction, const Operand *operand, const char *letter, unsigned use)
{
    PtxType type = form_letter_type(instruction, *letter);
    if (letter[1] == '?') use |= MAY_BE_DROPPED;
    if (letter[1] == '|' && operand->kind == OPERAND_PAIR)
        return scalar_fits(&operand->items[0], type, use | MAY_BE_DROPPED) &&
               scalar_fits(&operand->items[1], TYPE_PRED, use | MAY_BE_DROPPED);
    if (*letter == 'M' && operand->kind == OPERAND_SPECIAL) return operand->index < SPECIAL_COUNT && type != TYPE_PRED;
    switch (*letter) {
    case 'V': return items_fit(operand, instruction->vector, type, use | MAY_BE_LARGER);
    case 'K': return packing_fits(operand, type, use);
    case 'A': return address_fits(operand, use);
    case 'i': return operand->kind == OPERAND_IMMEDIATE && immediate_fits(operand, type);
    default: return scalar_fits(operand, type, *letter == 't' || *letter == 's' ? use | MAY_BE_LARGER : use);
    }
}

static bool operands_fit(const Instruction *instruction, const InstructionForm *form)
{
    const char *sources = form_sources(form);
    const Operand *operand = instruction->operands;
    bool has_result = form_has_result(form);
    if (instruction->operand_count != strlen(sources) + has_result) return false;
    if (has_result && !operand_fits(instruction, operand++, form->operands, AS_RESULT)) return false;
    for (; *sources; sources++)
        if (!operand_fits(instruction, operand++, sources, 0)) return false;
    return true;
}

const char *form_find(Instruction *instruction)
{
    if (!instruction->spelled_forms) return "gridlens does not support this instruction";
    bool size_exists = instruction->vector != 8 || instruction->size == 32;
    for (uint64_t rest = instruction->spelled_forms; rest && size_exists; rest &= rest - 1) {
        instruction->form = (uint32_t)__builtin_ctzll(rest);
        if (operands_fit(instruction, form_of(instruction))) return NULL;
    }
    return "its operands are not of the number, kind or size that it takes";
}
